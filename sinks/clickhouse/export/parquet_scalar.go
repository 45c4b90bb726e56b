package export

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// scalar maps a type with no parts, and names the type to cast it to.
// One that Parquet lacks, such as an enum, is written as its text.
func scalar(t dataType) (node parquet.Node, wireType string, decode func(*shredder) parquet.Value) {
	fourBytes := func(row *shredder) parquet.Value { return parquet.Int32Value(int32(row.uint32())) }
	eightBytes := func(row *shredder) parquet.Value { return parquet.Int64Value(int64(row.uint64())) }
	bits, _ := strconv.Atoi(strings.TrimLeft(t.name, "UInt"))
	switch t.name {
	case "Bool":
		return parquet.Leaf(parquet.BooleanType), "Bool", func(row *shredder) parquet.Value { return parquet.BooleanValue(row.bytes(1)[0] != 0) }
	case "Int8", "Int16", "Int32":
		return parquet.Int(bits), "Int32", fourBytes
	case "UInt8", "UInt16", "UInt32":
		return parquet.Uint(bits), "UInt32", fourBytes
	case "Int64":
		return parquet.Int(bits), "Int64", eightBytes
	case "UInt64":
		return parquet.Uint(bits), "UInt64", eightBytes
	case "Float32", "BFloat16":
		return parquet.Leaf(parquet.FloatType), "Float32", func(row *shredder) parquet.Value { return parquet.FloatValue(math.Float32frombits(row.uint32())) }
	case "Float64":
		return parquet.Leaf(parquet.DoubleType), "Float64", func(row *shredder) parquet.Value { return parquet.DoubleValue(math.Float64frombits(row.uint64())) }
	case "Date", "Date32":
		return parquet.Date(), "Date32", fourBytes
	case "DateTime":
		return parquet.Timestamp(parquet.Millisecond), "DateTime64(3)", eightBytes
	case "DateTime64":
		unit := max(0, t.number(0)-1) / 3
		return parquet.Timestamp([]parquet.TimeUnit{parquet.Millisecond, parquet.Microsecond, parquet.Nanosecond}[unit]), fmt.Sprintf("DateTime64(%d)", 3*unit+3), eightBytes
	case "Decimal":
		precision, scale, size := t.number(0), t.number(1), 4
		for _, most := range []int{9, 18, 38} { // digits in 4, 8 and 16 bytes
			if precision > most {
				size *= 2
			}
		}
		return parquet.Decimal(scale, precision, parquet.FixedLenByteArrayType(size)), fmt.Sprintf("Decimal%d(%d)", 8*size, scale), func(row *shredder) parquet.Value {
			digits := row.bytes(size)
			slices.Reverse(digits) // Parquet's decimals are big-endian
			return parquet.FixedLenByteArrayValue(digits)
		}
	case "FixedString":
		size := t.number(0)
		return parquet.Leaf(parquet.FixedLenByteArrayType(size)), fmt.Sprintf("FixedString(%d)", size), func(row *shredder) parquet.Value {
			return parquet.FixedLenByteArrayValue(row.bytes(size))
		}
	}
	return parquet.String(), "String", func(row *shredder) parquet.Value { return parquet.ByteArrayValue(row.bytes(int(row.uint32()))) }
}
