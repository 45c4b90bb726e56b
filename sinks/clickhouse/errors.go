package clickhouse

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	ch "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/mergehouse/mergehouse/pipeline"
)

// Codes from ClickHouse's src/Common/ErrorCodes.cpp.
const (
	unknownTable         = 60
	unknownDatabase      = 81
	readOnly             = 164
	quorumPending        = 286
	accessDenied         = 497
	authenticationFailed = 516
)

// transientCodes are the server's errors that waiting can cure.
var transientCodes = []int32{
	3,   // UNEXPECTED_END_OF_FILE
	32,  // ATTEMPT_TO_READ_AFTER_EOF
	33,  // CANNOT_READ_ALL_DATA
	75,  // CANNOT_WRITE_TO_FILE_DESCRIPTOR
	159, // TIMEOUT_EXCEEDED
	202, // TOO_MANY_SIMULTANEOUS_QUERIES
	209, // SOCKET_TIMEOUT
	210, // NETWORK_ERROR
	225, // NO_ZOOKEEPER
	236, // ABORTED
	241, // MEMORY_LIMIT_EXCEEDED
	242, // TABLE_IS_READ_ONLY
	243, // NOT_ENOUGH_SPACE
	252, // TOO_MANY_PARTS
	279, // ALL_CONNECTION_TRIES_FAILED
	285, // TOO_FEW_LIVE_REPLICAS
	286, // UNSATISFIED_QUORUM_FOR_PREVIOUS_WRITE
	289, // REPLICA_IS_NOT_IN_QUORUM
	319, // UNKNOWN_STATUS_OF_INSERT
	369, // ALL_REPLICAS_ARE_STALE
	394, // QUERY_WAS_CANCELLED
	439, // CANNOT_SCHEDULE_TASK
	473, // DEADLOCK_AVOIDED
	999, // KEEPER_EXCEPTION
}

// schemaError is a database that this version must not write to.
type schemaError struct{ error }

func hasCode(err error, codes ...int32) bool {
	exception, isException := errors.AsType[*ch.Exception](err)
	return isException && slices.Contains(codes, exception.Code)
}

// explain says which server failed and what to do, and marks what is worth retrying.
func (s *Store) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || pipeline.IsTransient(err) {
		return err
	}
	err = fmt.Errorf("ClickHouse at %s: %w", strings.Join(s.options.Addr, ","), err)
	switch {
	case hasCode(err, authenticationFailed):
		return fmt.Errorf("ClickHouse at %s refused user %q: check the user and password in --clickhouse", strings.Join(s.options.Addr, ","), s.options.Auth.Username)
	case hasCode(err, unknownTable, unknownDatabase):
		return fmt.Errorf("%w; %s", err, s.rebuildAdvice())
	case hasCode(err, transientCodes...), strings.Contains(err.Error(), "No space left on device"):
		return pipeline.Transient(err)
	case errors.As(err, new(*ch.Exception)), errors.As(err, new(schemaError)), errors.As(err, new(*ch.OpError)),
		errors.As(err, new(*tls.CertificateVerificationError)), errors.As(err, new(tls.RecordHeaderError)):
		return err
	default: // the connection
		return pipeline.Transient(err)
	}
}

func (s *Store) rebuildAdvice() string {
	return fmt.Sprintf("restore it from a backup, or DROP DATABASE %s and start again, which loads everything anew", s.options.Auth.Database)
}

// allLoopback reports whether compression would only cost time.
func allLoopback(addresses []string) bool {
	return !slices.ContainsFunc(addresses, func(address string) bool {
		host, _, _ := net.SplitHostPort(address)
		ip, err := netip.ParseAddr(host)
		return host != "localhost" && (err != nil || !ip.IsLoopback())
	})
}
