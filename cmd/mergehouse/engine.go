package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
)

func (a *app) engineCommands() []*cobra.Command { return nil }

// ownerDSN returns --clickhouse, or else starts or joins the embedded engine.
func (a *app) ownerDSN(context.Context) (string, error) {
	if a.clickhouseDSN == "" {
		return "", errors.New("the embedded engine is not built yet")
	}
	return a.clickhouseDSN, nil
}
