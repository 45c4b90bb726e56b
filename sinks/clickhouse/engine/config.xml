<!-- mergehouse writes this file each time it starts the engine. -->
<clickhouse>
    <!-- Absolute, or fsync_part_directory looks for a part in the wrong place. -->
    <path>{{html home}}/store/</path>
    <keep_free_space_bytes>{{reservedBytes}}</keep_free_space_bytes>
    <listen_host>127.0.0.1</listen_host>
    <tcp_port>{{.Native}}</tcp_port>
    <http_port>{{.HTTP}}</http_port>
    <timezone>UTC</timezone>
    <users_config>users.xml</users_config>
    <!-- Merges and clean-ups are scheduled on these threads, which start on demand. -->
    <background_schedule_pool_size>16</background_schedule_pool_size>
    <!-- Replaced parts and dropped tables may hold forgotten text, so none is kept for later. -->
    <database_atomic_delay_before_drop_table_sec>0</database_atomic_delay_before_drop_table_sec>
    <merge_tree>
        <old_parts_lifetime>0</old_parts_lifetime>
        <merge_tree_clear_old_parts_interval_seconds>0</merge_tree_clear_old_parts_interval_seconds>
        <!-- So a merged or mutated part must be on disk before the parts that it replaces go. -->
        <min_rows_to_fsync_after_merge>1</min_rows_to_fsync_after_merge>
        <fsync_part_directory>1</fsync_part_directory>
    </merge_tree>
    <logger>
        <log>server.log</log>
        <console>0</console>
        <size>5M</size>
        <count>1</count>
        <levels>
            <!-- It warns at many a start that tasks wait for a thread. -->
            <logger>
                <name>BackgroundSchedulePool/BgStrmSchPool</name>
                <level>error</level>
            </logger>
        </levels>
    </logger>
</clickhouse>
