<!-- The user that Grafana logs in as. It goes in a server's users.d folder.
     Grafana runs any SQL that it is sent, so the limits have to be here. -->
<clickhouse>
    <profiles>
        <mergehouse_readonly>
            <readonly>1</readonly>
            <max_execution_time>60</max_execution_time>
            <constraints>
                <!-- Grafana's plugin sets this for every query. -->
                <max_execution_time>
                    <changeable_in_readonly/>
                    <min>1</min>
                    <max>600</max>
                </max_execution_time>
            </constraints>
        </mergehouse_readonly>
    </profiles>
    <users>
        <readonly>
            <password from_env="CLICKHOUSE_READONLY_PASSWORD"/>
            <networks>
                <ip>::/0</ip>
            </networks>
            <profile>mergehouse_readonly</profile>
            <default_database>mergehouse</default_database>
            <!-- With no other grant, file(), url(), remote() and the like are refused. -->
            <grants>
                <query>GRANT SELECT ON mergehouse.*</query>
            </grants>
        </readonly>
    </users>
</clickhouse>
