<!-- mergehouse writes this file each time it starts the engine. -->
<clickhouse>
    <profiles>
        <default/>
        <!-- The engine logs itself in as "default", which can have no password.
             It holds that user's only session from before it listens until it stops. -->
        <engine>
            <max_sessions_for_user>1</max_sessions_for_user>
        </engine>
        <reader>
            <readonly>1</readonly>
            <constraints>
                {{- range changeable}}
                <{{.}}><changeable_in_readonly/></{{.}}>
                {{- end}}
            </constraints>
        </reader>
    </profiles>
    <users>
        <default>
            <password></password>
            <profile>engine</profile>
            <grants>
                <query>GRANT SYSTEM LISTEN ON *.*</query>
            </grants>
        </default>
        <owner>
            <password_sha256_hex>{{sha256 .Owner}}</password_sha256_hex>
            <profile>default</profile>
        </owner>
        <reader>
            <password_sha256_hex>{{sha256 .Reader}}</password_sha256_hex>
            <profile>reader</profile>
            <default_database>mergehouse</default_database>
            <grants>
                <query>GRANT SELECT ON mergehouse.*</query>
                <query>GRANT SELECT ON system.numbers</query>
                <!-- These show only the tables that the user may read. -->
                <query>GRANT SELECT ON system.parts</query>
                <query>GRANT SELECT ON information_schema.*</query>
            </grants>
        </reader>
    </users>
</clickhouse>
