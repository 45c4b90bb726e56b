package rig_test

import (
	"context"
	"crypto/x509"
	"os"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/mergehouse/mergehouse/test/rig"
)

func execute(ctx context.Context, dsn, sql string, roots *x509.CertPool) error {
	options, err := clickhouse.ParseDSN(dsn)
	if err != nil {
		return err
	}
	if deadline, set := ctx.Deadline(); set {
		options.DialTimeout = time.Until(deadline)
	}
	if roots != nil {
		options.TLS.RootCAs = roots
	}
	conn, err := clickhouse.Open(options)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Exec(ctx, sql)
}

func TestClickHouseFaults(t *testing.T) {
	server := rig.ClickHouse(t)
	if err := execute(t.Context(), server.DSN, "CREATE DATABASE kept", nil); err != nil {
		t.Fatal(err)
	}
	server.Pause()
	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if execute(brief, server.DSN, "USE kept", nil) == nil {
		t.Error("a paused server answered")
	}
	server.Resume()
	if err := execute(t.Context(), server.DSN, "USE kept", nil); err != nil {
		t.Errorf("after Resume: %v", err)
	}
	server.Kill()
	if execute(t.Context(), server.DSN, "USE kept", nil) == nil {
		t.Error("a killed server answered")
	}
	server.Restart()
	if err := execute(t.Context(), server.DSN, "USE kept", nil); err != nil {
		t.Errorf("after Restart: %v", err)
	}
}

func TestClickHouseTLS(t *testing.T) {
	dsn, certificateFile := rig.ClickHouse(t).TLS()
	certificate, err := os.ReadFile(certificateFile)
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	if execute(t.Context(), dsn, "SELECT 1", roots) == nil {
		t.Error("an unknown certificate was accepted")
	}
	roots.AppendCertsFromPEM(certificate)
	if err := execute(t.Context(), dsn, "SELECT 1", roots); err != nil {
		t.Error(err)
	}
}

func TestClickHouseConfigure(t *testing.T) {
	server := rig.ClickHouse(t)
	server.Configure("<macros><shard>one</shard></macros>")
	if err := execute(t.Context(), server.DSN, "SELECT throwIf(getMacro('shard') != 'one')", nil); err != nil {
		t.Error(err)
	}
}
