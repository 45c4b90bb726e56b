//go:build unix

package faults

import (
	"bytes"
	"encoding/binary"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
)

// door is a toxiproxy between one kind of worker and a server.
type door struct {
	proxy *toxiproxy.Proxy
	trap  atomic.Pointer[trap]
}

// handOver recognises a request by its first bytes.
type handOver struct {
	name    string
	matches func(chunk []byte) bool
}

func kafkaRequest(name string, apiKey uint16, holding string) handOver {
	return handOver{name, func(chunk []byte) bool {
		const clientID = "\x00\x0amergehouse" // follows the size, key, version and serial number
		return len(chunk) > 12 && binary.BigEndian.Uint16(chunk[4:]) == apiKey &&
			bytes.HasPrefix(chunk[12:], []byte(clientID)) && bytes.Contains(chunk[:min(len(chunk), 100)], []byte(holding))
	}}
}

func publishing(topic string) handOver { return kafkaRequest("publishing "+topic, 0, "."+topic) }

func sending(text string) handOver {
	return handOver{"sending " + text, func(chunk []byte) bool { return bytes.Contains(chunk, []byte(text)) }}
}

var (
	committing = kafkaRequest("committing", 8, "")
	inserting  = handOver{"inserting", sending("INSERT INTO stored_records").matches}
	folding    = handOver{"folding", sending("INSERT INTO stored_merges").matches}
)

// moment says how far a hand-over gets.
type moment string

const (
	before moment = "before" // the request is lost
	midway moment = "midway" // only its start arrives
	after  moment = "after"  // it arrives, and the reply is lost
)

// trap springs on a hand-over. From then on nothing gets through the door, until heal.
type trap struct {
	handOver
	moment
	sprung atomic.Bool
	// answered is set when the server's reply to a request that arrived has been lost.
	answered atomic.Bool
}

// trapToxic is one direction of each connection through a door.
type trapToxic struct {
	door     *door
	requests bool
}

func init() { toxics.Register("trap", new(trapToxic)) }

func (x *trapToxic) Pipe(stub *toxics.ToxicStub) {
	culprit, spoiled := false, false
	for {
		select {
		case <-stub.Interrupt:
			return
		case chunk := <-stub.Input:
			if chunk == nil {
				stub.Close()
				return
			}
			trap, data := x.door.trap.Load(), chunk.Data
			switch {
			case trap == nil || culprit && trap.moment == after:
			case x.requests && trap.matches(data) && trap.sprung.CompareAndSwap(false, true):
				culprit = true
				if trap.moment == midway {
					chunk.Data = data[:len(data)/2]
					stub.Output <- chunk
				}
				spoiled = trap.moment != after
			case trap.sprung.Load():
				spoiled = true
				trap.answered.CompareAndSwap(false, !x.requests)
			}
			if !spoiled {
				stub.Output <- chunk
			}
		}
	}
}

func newDoor(t *testing.T, upstream string) *door {
	t.Helper()
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	d := &door{proxy: toxiproxy.NewProxy(server, "door", "127.0.0.1:0", upstream)}
	for _, direction := range []string{"upstream", "downstream"} {
		toxic, err := d.proxy.Toxics.AddToxicJson(strings.NewReader(`{"type":"trap","stream":"` + direction + `"}`))
		must(t, err)
		*toxic.Toxic.(*trapToxic) = trapToxic{d, direction == "upstream"}
	}
	must(t, d.proxy.Start())
	t.Cleanup(d.proxy.Stop)
	return d
}

func (d *door) addr() string { return d.proxy.Listen }

func (d *door) arm(on handOver, at moment) *trap {
	armed := &trap{handOver: on, moment: at}
	d.trap.Store(armed)
	return armed
}

// done reports whether the hand-over has gone as far as it will.
func (t *trap) done() bool { return t.sprung.Load() && (t.moment != after || t.answered.Load()) }

// shut drops every connection and refuses new ones.
func (d *door) shut() { d.proxy.Stop() }

// heal drops every connection and lets new ones through unharmed.
func (d *door) heal(t *testing.T) {
	t.Helper()
	d.shut()
	d.trap.Store(nil)
	// Another program's outgoing connection may have the port for a moment.
	await(t, "the proxy listens again", func() bool { return d.proxy.Start() == nil })
}
