package clickhouse

import (
	"strings"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"
)

type serverOfVersion struct {
	driver.Conn
	version string
}

func (s serverOfVersion) ServerVersion() (*driver.ServerVersion, error) {
	return &driver.ServerVersion{Version: proto.ParseVersion(s.version)}, nil
}

func TestOldServersAreRefused(t *testing.T) {
	for version, isOld := range map[string]bool{"24.12.1": true, "25.7.9": true, "25.8.0": false, "25.10.1": false, "26.1.1": false} {
		err := checkVersion(serverOfVersion{version: version})
		if isOld != (err != nil) || isOld && !strings.Contains(err.Error(), version+", and mergehouse needs 25.8") {
			t.Errorf("%s: %v", version, err)
		}
	}
}
