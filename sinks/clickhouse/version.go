package clickhouse

import (
	"fmt"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// The oldest ClickHouse that `make test-engines` runs.
const oldestMajor, oldestMinor = 25, 8

func checkVersion(server driver.Conn) error {
	hello, err := server.ServerVersion()
	if err != nil {
		return err
	}
	if version := hello.Version; version.Major < oldestMajor || version.Major == oldestMajor && version.Minor < oldestMinor {
		return schemaError{fmt.Errorf("the server has version %s, and mergehouse needs %d.%d or later: upgrade ClickHouse, or leave out --clickhouse to use the embedded one",
			version, oldestMajor, oldestMinor)}
	}
	return nil
}
