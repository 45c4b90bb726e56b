package schemas

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
)

// A list is stored as one string, its items ended by itemEnd and their fields
// parted by fieldEnd. The client and the server both handle a string column
// several times faster than an array, and the views unpack only what a query reads.
const (
	itemEnd  = '\x1e'
	fieldEnd = '\x1f'
)

// packer builds packed lists. Its strings share memory, which saves an
// allocation for each.
type packer struct {
	buffer strings.Builder
	start  int
}

func (p *packer) write(text string, end byte) {
	const chunk = 64 << 10
	if p.start == p.buffer.Len() && p.buffer.Cap()-p.start < chunk/16 {
		p.buffer, p.start = strings.Builder{}, 0
		p.buffer.Grow(chunk)
	}
	if strings.IndexByte(text, itemEnd) >= 0 || strings.IndexByte(text, fieldEnd) >= 0 {
		text = strings.NewReplacer(string(itemEnd), " ", string(fieldEnd), " ").Replace(text)
	}
	p.buffer.WriteString(text)
	p.buffer.WriteByte(end)
}

func (p *packer) item(fields ...string) {
	last := len(fields) - 1
	for _, field := range fields[:last] {
		p.write(field, fieldEnd)
	}
	p.write(fields[last], itemEnd)
}

// done returns the items written since the last call.
func (p *packer) done() string {
	packed := p.buffer.String()[p.start:]
	p.start = p.buffer.Len()
	return packed
}

func (p *packer) list(items []string) string {
	for _, item := range items {
		p.write(item, itemEnd)
	}
	return p.done()
}

func (p *packer) pairs(pairs []Pair) string {
	for _, pair := range pairs {
		p.item(pair.Key, pair.Value)
	}
	return p.done()
}

func (p *packer) people(people ...Person) string {
	for _, person := range people {
		p.item(person.Name, person.Email)
	}
	return p.done()
}

func unpackList(packed string) []string {
	if packed == "" {
		return nil
	}
	return strings.Split(packed[:len(packed)-1], string(itemEnd))
}

func unpackPeople(packed string) []Person {
	var people []Person
	for _, item := range unpackList(packed) {
		name, email, _ := strings.Cut(item, string(fieldEnd))
		people = append(people, Person{name, email})
	}
	return people
}

func decimal(number uint32) string { return strconv.FormatUint(uint64(number), 10) }

func binarySHA(sha string) string {
	var buffer [32]byte
	binary, _ := hex.AppendDecode(buffer[:0], []byte(sha)) // Normalize has checked it
	return string(binary)
}

// seconds gives 0, for unknown, to a time that a DateTime cannot hold.
func seconds(t time.Time) uint32 {
	if unix := t.Unix(); unix > 0 && unix <= math.MaxUint32 {
		return uint32(unix)
	}
	return 0
}

func microseconds(t time.Time) uint64 { return uint64(max(t.UnixMicro(), 0)) }

func fromSeconds(unix uint32) time.Time { return fromMicroseconds(uint64(unix) * 1e6) }

func fromMicroseconds(unix uint64) time.Time {
	if unix == 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(unix)).UTC()
}
