package kafkarig

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"
)

// Start returns a broker of the test's own, which it may kill and restart.
func Start(t testing.TB, options Options) *Broker {
	t.Helper()
	broker, err := Launch(t.TempDir(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(broker.Kill)
	return broker
}

// Brokers returns a value for --kafka: KAFKA_BROKERS if that is set, else a new
// broker that lasts as long as the test. A start takes seconds, so let subtests
// share one, each under its own [Prefix].
func Brokers(t testing.TB) string {
	t.Helper()
	if brokers := os.Getenv("KAFKA_BROKERS"); brokers != "" {
		return brokers
	}
	return Start(t, Options{}).Addr
}

// Prefix returns a value for --topic-prefix that nothing else uses.
func Prefix() string { return "test-" + strings.ToLower(rand.Text()[:10]) }
