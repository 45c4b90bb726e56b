package main

import "github.com/spf13/cobra"

// sourceSpec is a SOURCE with its options, from the command line or the config file.
type sourceSpec struct {
	Source string `yaml:"source"`
	// Repo is empty or a name as schemas.RepoName returns it.
	Repo string `yaml:"repo"`
}

func (a *app) loadCommands() []*cobra.Command { return nil }
