// Command obtain prints the path of the embedded ClickHouse's library, downloading it if need be.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
)

func main() {
	path, err := engine.Library(context.Background(), nil)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(path)
}
