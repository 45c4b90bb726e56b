package main

import "github.com/spf13/cobra"

func (a *app) boardCommands() []*cobra.Command { return nil }
