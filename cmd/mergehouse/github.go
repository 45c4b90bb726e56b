package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/sources/github"
	"github.com/mergehouse/mergehouse/sources/github/archive"
	"github.com/mergehouse/mergehouse/sources/github/saved"
	"github.com/mergehouse/mergehouse/sources/github/webhook"
)

type githubOptions struct {
	url, tokenFile string
	app            github.App
	appKeyFile     string
	archiveURL     string
	archiveOnly    filterFlag

	webhookListen, webhookSecretFile string

	client *github.Client // made for the first source that needs it
}

// addFlags adds the flags of `backfill` and `follow`; addWebhookFlags those of `follow` alone.
func (o *githubOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.url, "github-url", "https://github.com", "`URL` of GitHub or of an Enterprise Server")
	flags.StringVar(&o.tokenFile, "github-token-file", "", "`FILE` that holds the GitHub token (default: GITHUB_TOKEN)")
	flags.Int64Var(&o.app.ID, "github-app-id", 0, "call GitHub as the App with this `ID`")
	flags.Int64Var(&o.app.Installation, "github-app-installation", 0, "`ID` of the App's installation")
	flags.StringVar(&o.appKeyFile, "github-app-key-file", "", "`FILE` that holds the App's private key (default: MERGEHOUSE_GITHUB_APP_KEY)")
	flags.StringVar(&o.archiveURL, "gharchive-url", "https://data.gharchive.org", "`URL` of GH Archive or of a mirror")
	flags.Var(&o.archiveOnly, "gharchive-only", "from GH Archive and its files, keep only these `OWNER[/NAME],...`")
}

func (o *githubOptions) addWebhookFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.webhookListen, "webhook-listen", "", "take GitHub webhooks at `ADDR`, on the path /webhook")
	flags.StringVar(&o.webhookSecretFile, "webhook-secret-file", "", "`FILE` that holds the webhook secret (default: MERGEHOUSE_WEBHOOK_SECRET)")
}

// githubSource returns the source for "github:..." or "gharchive:...".
func (a *app) githubSource(spec sourceSpec) (pipeline.Source, error) {
	source, err := a.github.source(spec.Source)
	if err != nil {
		return nil, usageErrorf("%w", err)
	}
	return source, nil
}

func (o *githubOptions) source(typed string) (pipeline.Source, error) {
	kind, target, _ := strings.Cut(typed, ":")
	if strings.EqualFold(kind, "gharchive") {
		return archive.NewSource(o.archiveURL, target, o.archiveOnly.Filter)
	}
	if o.client == nil {
		config, err := o.config()
		if err != nil {
			return nil, err
		}
		if o.client, err = github.NewClient(config); err != nil {
			return nil, err
		}
	}
	return o.client.Source(target)
}

func (o *githubOptions) config() (github.Config, error) {
	config := github.Config{URL: o.url, App: o.app}
	if o.app.ID == 0 && o.app.Installation == 0 && o.appKeyFile == "" {
		token, err := readSecret("GITHUB_TOKEN", o.tokenFile)
		config.Token = strings.TrimSpace(token)
		return config, err
	}
	key, err := readSecret("MERGEHOUSE_GITHUB_APP_KEY", o.appKeyFile)
	if err == nil && (o.app.ID == 0 || o.app.Installation == 0 || key == "") {
		err = errors.New("a GitHub App needs --github-app-id, --github-app-installation and --github-app-key-file")
	}
	config.App.Key = []byte(key)
	return config, err
}

// readSecret returns the text of the file if one is named, else the variable.
func readSecret(variable, path string) (string, error) {
	if path == "" {
		return os.Getenv(variable), nil
	}
	file, err := os.Open(path)
	if err != nil {
		// The path stays out, in case the secret itself was given in its place.
		return "", fmt.Errorf("open the file given for %s: %w", variable, errors.Unwrap(err))
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(utf8Text(file), 64<<10))
	secret := strings.TrimRight(string(text), "\r\n")
	if err == nil && secret == "" {
		err = fmt.Errorf("%s is empty", path)
	}
	return secret, err
}

// githubFileFormat returns the reader of GH Archive hours and other saved GitHub data.
func (a *app) githubFileFormat() saved.Format { return saved.Format{Only: a.github.archiveOnly.Filter} }

// listenForWebhooks starts the receiver, if one was asked for, and reports whether it did.
// When ctx ends it stops accepting. Closing the app waits for the deliveries in flight.
func (a *app) listenForWebhooks(ctx context.Context, intake *pipeline.Intake) (bool, error) {
	if a.github.webhookListen == "" {
		return false, nil
	}
	secret, err := readSecret("MERGEHOUSE_WEBHOOK_SECRET", a.github.webhookSecretFile)
	if err != nil {
		return false, usageErrorf("%w", err)
	}
	if strings.TrimSpace(secret) == "" {
		return false, usageErrorf("--webhook-listen needs a secret: set MERGEHOUSE_WEBHOOK_SECRET or --webhook-secret-file")
	}
	listener, err := net.Listen("tcp", a.github.webhookListen)
	if err != nil {
		return false, fmt.Errorf("--webhook-listen: %w", err)
	}
	server := webhook.NewServer([]byte(secret), intake)
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("stopped taking webhooks", "error", err)
		}
	}()
	stop := sync.OnceFunc(func() {
		finishing, cancel := context.WithTimeout(context.WithoutCancel(ctx), webhook.Deadline+time.Second)
		defer cancel()
		_ = server.Shutdown(finishing)
	})
	context.AfterFunc(ctx, stop)
	a.onClose(stop)
	slog.Info("taking webhooks", "url", "http://"+listener.Addr().String()+"/webhook")
	return true, nil
}

// filterFlag checks --gharchive-only as it is set. It is a [pflag.SliceValue],
// so that the config file may give a list.
type filterFlag struct{ archive.Filter }

func (f *filterFlag) Type() string             { return "list of owners and repositories" }
func (f *filterFlag) GetSlice() []string       { return strings.Split(f.String(), ",") }
func (f *filterFlag) Append(name string) error { return f.Add(name) }

func (f *filterFlag) Set(names string) error {
	for name := range strings.SplitSeq(names, ",") {
		if err := f.Add(name); err != nil {
			return err
		}
	}
	return nil
}

func (f *filterFlag) Replace(names []string) error {
	*f = filterFlag{}
	return f.Set(strings.Join(names, ","))
}
