package main

import "github.com/spf13/cobra"

type parserConfig struct{}

func (a *app) parserCommands() []*cobra.Command { return nil }
