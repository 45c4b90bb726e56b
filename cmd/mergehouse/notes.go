package main

import "github.com/spf13/cobra"

func (a *app) lineageCommands() []*cobra.Command { return nil }
