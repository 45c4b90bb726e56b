package deploy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/test/rig"
)

// shards are two real servers that know each other as the cluster "pair".
type shards [2]*rig.ClickHouseServer

func startShards(t *testing.T) shards {
	t.Helper()
	pair := shards{rig.ClickHouse(t), rig.ClickHouse(t)}
	// A DSN has one login for all its hosts, and each engine makes its own.
	pair[1].ShareLogins(pair[0])
	var members string
	for _, server := range pair {
		address := parseURL(t, server.DSN)
		password, _ := address.User.Password()
		members += fmt.Sprintf("<shard><replica><host>%s</host><port>%s</port><user>%s</user><password>%s</password></replica></shard>",
			address.Hostname(), address.Port(), address.User.Username(), password)
	}
	for _, server := range pair {
		server.Configure("<remote_servers><pair>" + members + "</pair></remote_servers>")
	}
	return pair
}

// dsn names a database on the cluster, with the servers in the given order.
func (s shards) dsn(t *testing.T, database string, order ...int) string {
	var hosts []string
	for _, i := range order {
		hosts = append(hosts, parseURL(t, s[i].DSN).Host)
	}
	dsn := parseURL(t, s[0].DSN)
	dsn.Host, dsn.Path, dsn.RawQuery = strings.Join(hosts, ","), database, "cluster=pair"
	return dsn.String()
}

// nameOn returns a repository name whose rows go to the given shard.
func (s shards) nameOn(t *testing.T, shard int, stem string) string {
	return sql(t, s[0].HTTP, fmt.Sprintf("SELECT min(concat('%s', toString(number)) AS name) FROM numbers(64) WHERE cityHash64(name) %% 2 = %d", stem, shard))
}

// contents returns every row of some views, sorted.
func contents(t *testing.T, server *rig.ClickHouseServer, names []string) map[string][]string {
	t.Helper()
	views := map[string][]string{}
	for _, name := range names {
		// These are the times of the load.
		rows := sql(t, server.HTTP, "SELECT * EXCEPT (refused_at, updated_at, removed_at) FROM mergehouse."+name)
		views[name] = slices.Sorted(strings.Lines(rows + "\n"))
	}
	return views
}
