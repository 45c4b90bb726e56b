package archive

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline"
)

const (
	patience    = time.Minute
	hourTimeout = 15 * time.Minute
	// downloads is how often an hour is fetched before it counts as damaged.
	downloads = 3
	// publishing is how many hours may pass before a file's absence is a gap.
	publishing = 2
)

var (
	errMissing = errors.New("missing")
	errDamaged = errors.New("is damaged")
)

// Source is the source for "gharchive:FROM..TO".
type Source struct {
	name   string
	server *url.URL
	hours  span
	only   Filter
}

// NewSource returns the source for what follows "gharchive:", on GH Archive or a mirror of it.
func NewSource(server, hours string, only Filter) (*Source, error) {
	address, err := url.Parse(server)
	if err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") {
		return nil, errors.New("GH Archive's URL must look like https://data.gharchive.org")
	}
	span, err := parseRange(hours)
	return &Source{name: "gharchive:" + hours, server: address, hours: span, only: only}, err
}

// Name implements [pipeline.Source].
func (s *Source) Name() string { return s.name }

// cursor leaves TO out of its key, so that a longer range reads only the added
// hours. The filter is in it, since another filter needs the hours again.
func (s *Source) cursor() pipeline.Cursor {
	cursor := pipeline.Cursor{Key: "gharchive:" + s.hours[0].String() + ".."}
	if names := s.only.names; len(names) > 0 {
		cursor.Key += " only " + s.only.String()
		if len(names) == 1 && strings.Contains(names[0], "/") {
			cursor.Repo = names[0]
		}
	}
	return cursor
}

// Read loads the hours that are not loaded yet, several at a time.
func (s *Source) Read(ctx context.Context, feed *pipeline.Feed) error {
	var before hourSet
	cursor := s.cursor()
	if _, err := feed.Resume(cursor.Key, &before); err != nil {
		return err
	}
	var (
		mu      sync.Mutex
		loaded  = slices.Clone(before)
		missing hourSet
		damage  []error
	)
	now := hourOf(time.Now())
	readers, reading := errgroup.WithContext(ctx)
	readers.SetLimit(min(runtime.GOMAXPROCS(0)+2, 16)) // a few more than cores, to overlap downloads
	for h := s.hours[0]; h <= min(s.hours[1], now-1) && reading.Err() == nil; h++ {
		if before.has(h) {
			continue
		}
		readers.Go(func() error {
			fork := feed.Fork()
			err := s.load(reading, h, fork)
			if err := fork.Send(reading); err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err == nil:
				loaded = loaded.with(h)
				cursor.Position = "hours " + loaded.String()
				return fork.Checkpoint(reading, cursor, loaded)
			case errors.Is(err, errDamaged):
				damage = append(damage, err)
			case !errors.Is(err, errMissing):
				return err
			case h < now-publishing:
				missing = missing.with(h)
			}
			return nil
		})
	}
	if err := errors.Join(append([]error{readers.Wait()}, damage...)...); err != nil || len(missing) == 0 {
		return errors.Join(err, ctx.Err())
	}
	if len(loaded) == 0 {
		return fmt.Errorf("%s has none of these hours: %s are missing", s.server.Host, missing)
	}
	feed.Notice("hours are missing from the archive and will be tried again by the next run: " + missing.String())
	return ctx.Err()
}

func (s *Source) load(ctx context.Context, h hour, feed *pipeline.Feed) error {
	name := h.String() + ".json.gz"
	broken := 0
	return pipeline.Retry(ctx, "gharchive", patience, func() error {
		err := s.download(ctx, name, feed)
		if errors.Is(err, errDamaged) {
			if broken++; broken < downloads {
				return pipeline.Transient(err) // a lost connection looks the same
			}
		}
		return err
	})
}

func (s *Source) download(ctx context.Context, name string, feed *pipeline.Feed) error {
	limited, cancel := context.WithTimeout(ctx, hourTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(limited, http.MethodGet, s.server.JoinPath(name).String(), nil)
	if err != nil {
		return err
	}
	// Asked for by name, gzip is never undone by net/http, whatever a mirror labels it.
	request.Header.Set("Accept-Encoding", "gzip")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		// Unwrapped, the error holds no URL, which for a mirror may hold a secret.
		return pipeline.Transient(fmt.Errorf("fetch %s: %w", name, errors.Unwrap(err)))
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusNotFound:
		return errMissing
	case status >= 500 || status == http.StatusTooManyRequests:
		return pipeline.Transient(fmt.Errorf("fetch %s: status %d", name, status))
	case status != http.StatusOK:
		return fmt.Errorf("fetch %s: status %d", name, status)
	}
	lines, err := gzip.NewReader(bufio.NewReaderSize(response.Body, 256<<10))
	if err == nil {
		err = s.only.ReadLines(ctx, lines, name, feed)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s %w, and the next run will try it again: %w", name, errDamaged, err)
	}
	return err
}
