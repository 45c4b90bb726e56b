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
    <!-- A refresh occupies one of these threads, and merges need another. They start on demand. -->
    <background_schedule_pool_size>16</background_schedule_pool_size>
    <logger>
        <log>server.log</log>
        <console>0</console>
        <size>5M</size>
        <count>1</count>
    </logger>
</clickhouse>
