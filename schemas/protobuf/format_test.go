package protobuf

import (
	"math/rand/v2"
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
)

func TestOnlyTheFirstFieldDeclaresAFormat(t *testing.T) {
	if got := BatchFormat(AppendBatch(nil, &schemas.RecordBatch{Format: 3})); got != 3 {
		t.Errorf("a batch of format 3 gave %d", got)
	}
	if got := BatchFormat([]byte{2 << 3, 7, 1 << 3, 3}); got != 0 {
		t.Errorf("a later field gave format %d", got)
	}
	random := rand.NewChaCha8([32]byte{})
	for range 20_000 {
		message := make([]byte, 300)
		_, _ = random.Read(message)
		if message[0] = 'm'; BatchFormat(message) != 0 {
			t.Fatalf("%x gave format %d", message, BatchFormat(message))
		}
	}
}
