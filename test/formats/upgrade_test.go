package formats_test

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
	"github.com/mergehouse/mergehouse/test/rig"
)

// killer relays connections to a server, and kills a process once it has sent a text.
type killer struct {
	text   []byte
	victim atomic.Pointer[os.Process]
	once   sync.Once
}

func (k *killer) listen(t *testing.T, server string) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go k.relay(client, server)
		}
	}()
	return listener.Addr().String()
}

func (k *killer) relay(client net.Conn, server string) {
	defer client.Close()
	upstream, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	defer upstream.Close()
	go func() { _, _ = io.Copy(client, upstream) }()
	_, _ = io.Copy(io.MultiWriter(upstream, k), client)
}

func (k *killer) Write(sent []byte) (int, error) {
	if bytes.Contains(sent, k.text) {
		k.once.Do(func() { _ = k.victim.Load().Kill() })
	}
	return len(sent), nil
}

// Each try at the upgrade gets one step further before it is killed.
func TestAnUpgradeSurvivesKills(t *testing.T) {
	t.Parallel()
	data := rig.DataDir(t)
	tar(t, "-xzf", "testdata/1/data.tar.gz", "-C", data)
	server, err := engine.Open(t.Context(), data, engine.Options{})
	must(t, err)
	defer server.Close()
	dsn, err := url.Parse(server.Owner().DSN)
	must(t, err)
	for _, step := range []string{"CREATE TABLE IF NOT EXISTS stored_merges", "INSERT INTO stored_migrations", "INSERT INTO stored_records", "INSERT INTO stored_lineage",
		"CREATE OR REPLACE VIEW lineage", "DROP TABLE IF EXISTS stored_tags"} {
		k, relayed := &killer{text: []byte(step)}, *dsn
		relayed.Host = k.listen(t, dsn.Host)
		command := rig.Command(t, "status", "--clickhouse", relayed.String())
		must(t, command.Start())
		k.victim.Store(command.Process)
		if command.Wait() == nil {
			t.Fatalf("the upgrade never got to %s", step)
		}
		// A query on a server upgrades nothing, and finds the old views or the new.
		checkAnswers(t, "--clickhouse", server.Reader().DSN)
	}
	rig.MustRun(t, "verify", "--fold", "--data", data)
	checkAnswers(t, "--data", data)
	checkCursor(t, "--data", data)
	fresh := rig.MustRun(t, "query", "SHOW TABLES", "--data", rig.DataDir(t))
	if tables := rig.MustRun(t, "query", "SHOW TABLES", "--data", data); tables != fresh {
		t.Errorf("it has the tables %q, and a new database %q", strings.Fields(tables), strings.Fields(fresh))
	}
}
