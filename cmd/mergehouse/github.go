package main

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/sources/github/saved"
)

type githubOptions struct{}

// addFlags adds the flags of `backfill` and `follow`; addWebhookFlags those of `follow` alone.
func (o *githubOptions) addFlags(*pflag.FlagSet)        {}
func (o *githubOptions) addWebhookFlags(*pflag.FlagSet) {}

// githubSource returns the source for "github:..." or "gharchive:...".
func (a *app) githubSource(sourceSpec) (pipeline.Source, error) {
	return nil, errors.New("the GitHub sources are not built yet")
}

// listenForWebhooks starts the receiver, if one was asked for, and reports whether it did.
func (a *app) listenForWebhooks(context.Context, *pipeline.Intake) (bool, error) { return false, nil }

// githubFileFormat returns the reader of GH Archive hours and other saved GitHub data.
func (a *app) githubFileFormat() saved.Format { return saved.Format{} }
