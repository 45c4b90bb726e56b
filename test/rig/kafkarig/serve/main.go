// Command serve runs a throwaway Kafka broker on loopback until it is interrupted.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/mergehouse/mergehouse/test/rig/kafkarig"
)

func main() {
	addr := flag.String("listen", "127.0.0.1:9092", "address of the broker")
	flag.Parse()
	if err := serve(*addr); err != nil {
		log.Fatal(err)
	}
}

func serve(addr string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "mergehouse-kafka-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	broker, err := kafkarig.Launch(dir, kafkarig.Options{Addr: addr})
	if err != nil {
		return err
	}
	defer broker.Kill()
	fmt.Println("MERGEHOUSE_KAFKA=" + broker.Addr)
	fmt.Fprintln(os.Stderr, "Kafka is ready. Ctrl-C stops it and deletes its topics.")
	<-ctx.Done()
	return nil
}
