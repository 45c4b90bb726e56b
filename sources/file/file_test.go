package file_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/pipelinetest"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/file"
)

const repo = "example/orchestrator"

func startsMessage(line string) bool { return strings.HasPrefix(line, "Automatic merge") }

func pipe(r io.Reader, repo string) *file.Source {
	return file.New(file.Config{Path: "-", Stdin: r, Repo: repo, StartsMessage: startsMessage})
}

func onDisk(path, repo string) *file.Source {
	return file.New(file.Config{Path: path, Repo: repo, StartsMessage: startsMessage})
}

func save(t testing.TB, path, content string) string {
	t.Helper()
	if path == "" {
		path = filepath.Join(t.TempDir(), "input")
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t testing.TB, to *pipelinetest.Destination, source pipeline.Source) []schemas.Event {
	t.Helper()
	events, err := to.Read(t, source)
	if err != nil {
		t.Fatal(err)
	}
	return events
}

// load reads content as standard input.
func load(t testing.TB, content string) ([]schemas.Event, pipeline.Totals) {
	t.Helper()
	var to pipelinetest.Destination
	return read(t, &to, pipe(strings.NewReader(content), repo)), to.Tally.Totals()
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error should say %q, but is: %v", part, err)
		}
	}
}

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if !reflect.DeepEqual(want, got) {
		t.Errorf("-want +got:\n%.3000s", cmp.Diff(want, got))
	}
}

func gzipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, content)
	w.Close()
	return out.String()
}

func utf16(order unicode.Endianness, content string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(content)
	return encoded
}

// forms returns a clean file of each form.
func forms(t testing.TB, changes int) map[string]string {
	dump, _ := sampleDump(1, changes)
	lines, _ := sampleLines(t, 1, changes)
	return map[string]string{"dump": dump, "events": lines, "log": sampleRepository(t, 1, changes).log("--format=fuller", "--parents")}
}

func TestHowAFileWasSavedChangesNothing(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for form, clean := range forms(t, 40) {
		want, _ := load(t, clean)
		if len(want) < 20 {
			t.Fatalf("%s gave only %d events", form, len(want))
		}
		for name, content := range map[string]string{
			"clean":            clean,
			"CRLF":             crlf(clean),
			"byte-order mark":  "\uFEFF" + clean,
			"PowerShell":       utf16(unicode.LittleEndian, crlf(clean)),
			"big-endian":       utf16(unicode.BigEndian, clean),
			"blank lines":      "\n \n" + strings.ReplaceAll(clean, "\n\n", "\n\n\n") + "\n\n",
			"trimmed lines":    strings.ReplaceAll(clean, "\n    \n", "\n\n"),
			"trailing spaces":  strings.ReplaceAll(clean, "\n", " \n"),
			"no final newline": strings.TrimRight(clean, "\n"),
			"gzip":             gzipped(clean),
			"gzip in members":  gzipped(clean[:999]) + gzipped(clean[999:]),
			"gzip of UTF-16":   gzipped(utf16(unicode.LittleEndian, clean)),
		} {
			t.Run(form+"/"+name, func(t *testing.T) {
				same(t, want, read(t, &pipelinetest.Destination{}, onDisk(save(t, "", content), repo)))
			})
		}
		t.Run(form+"/byte by byte", func(t *testing.T) {
			same(t, want, read(t, &pipelinetest.Destination{}, pipe(iotest.OneByteReader(strings.NewReader(gzipped(clean))), repo)))
		})
	}
}

func TestUnknownFormsAreRefused(t *testing.T) {
	for name, content := range map[string]string{
		"prose":        "Notes from the meeting\n\ncommit to nothing\n",
		"CSV":          "repo,pr\nexample/a,1\n",
		"other JSON":   `{"apiVersion":"v1","kind":"Pod"}`,
		"checksums":    strings.Repeat("ab", 32) + "  release.tar\n",
		"binary":       "\x00\x01\x02\xff\xfe",
		"deep nesting": strings.Repeat("[", 1<<20),
	} {
		t.Run(name, func(t *testing.T) {
			events, err := new(pipelinetest.Destination).Read(t, onDisk(save(t, "", content), repo))
			wantError(t, err, "not a form that mergehouse reads")
			same(t, nil, events)
		})
	}
}

func TestLinesThatEndInCRAreNotOneMessage(t *testing.T) {
	events, err := new(pipelinetest.Destination).Read(t, onDisk(save(t, "", "Automatic merge\rone\rAutomatic merge\rtwo\r\n"), repo))
	wantError(t, err, "CR alone")
	same(t, nil, events)
}

func TestAnEmptyFileIsSaidToBe(t *testing.T) {
	for _, content := range []string{"", "\r\n\n", "\uFEFF", gzipped("")} {
		_, totals := load(t, content)
		same(t, []string{"stdin: it is empty"}, totals.Notices)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	for start, want := range map[string]string{"": "not a form", textLine("one"): "line 2 is over 256 MiB"} {
		_, err := new(pipelinetest.Destination).Read(t, pipe(io.MultiReader(strings.NewReader(start), endless{}), repo))
		wantError(t, err, want)
	}
}

func TestCutGzipFailsAndTheWholeFileCompletesTheLoad(t *testing.T) {
	for form, clean := range forms(t, 400) {
		t.Run(form, func(t *testing.T) {
			want, _ := load(t, clean)
			whole := gzipped(clean)
			var to pipelinetest.Destination
			path := save(t, "", "")
			for _, size := range []int{5, 200, len(whole) / 2, len(whole) - 20, len(whole) - 1} {
				got, err := to.Read(t, onDisk(save(t, path, whole[:size]), repo))
				wantError(t, err, "gzip data is cut off")
				if len(got) > 0 {
					same(t, want[:len(got)], got)
				}
			}
			same(t, want, read(t, &to, onDisk(save(t, path, whole), repo)))
		})
	}
}

func TestOnlyAnUnchangedFileIsSkipped(t *testing.T) {
	var to pipelinetest.Destination
	path := save(t, "", "Automatic merge\none\n")
	texts := func(repo string) (texts []string) {
		for _, event := range read(t, &to, onDisk(path, repo)) {
			texts = append(texts, event.Repo+" "+strings.Fields(event.Text)[2])
		}
		return texts
	}
	same(t, []string{"dumps one"}, texts(""))
	same(t, nil, texts(""))
	same(t, map[string]int{"unchanged files": 1}, to.Tally.Totals().Skipped)
	cursors, _ := to.Cursors(t.Context())
	same(t, "dumps", cursors[0].Repo)
	same(t, []string{"a/b one"}, texts("a/b"))

	before, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(save(t, path, "Automatic merge\ntwo\n"), before.ModTime(), before.ModTime()); err != nil {
		t.Fatal(err)
	}
	same(t, []string{"dumps two"}, texts(""))
	save(t, path, "Automatic merge\ntwo\nAutomatic merge\nthree\n")
	same(t, []string{"dumps two", "dumps three"}, texts(""))
	save(t, path, "Automatic merge\n4\n")
	same(t, []string{"dumps 4"}, texts(""))
}

func TestStandardInputIsReadOnce(t *testing.T) {
	input := bytes.NewBufferString(textLine("one"))
	source := pipe(input, "")
	var to pipelinetest.Destination
	same(t, 1, len(read(t, &to, source)))
	input.WriteString("anything")
	same(t, nil, read(t, &to, source))
}

func TestCancellingInterruptsStandardInput(t *testing.T) {
	silent, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := pipe(silent, "").Read(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// shouting is a form that reads only its first five bytes.
type shouting struct{}

func (shouting) Recognize(head []byte) bool { return bytes.HasPrefix(head, []byte("HEY")) }

func (shouting) Read(ctx context.Context, r io.Reader, origin, repo string, feed *pipeline.Feed) error {
	text, _ := io.ReadAll(io.LimitReader(r, 5))
	return feed.Emit(ctx, schemas.Event{Kind: schemas.KindText, Source: origin, Repo: repo, Text: string(text)})
}

func TestAnotherFormGetsDecodedTextAndTheChecksOfGzip(t *testing.T) {
	content := gzipped(utf16(unicode.LittleEndian, "HEYé"+strings.Repeat("!", 1<<20)))
	source := file.New(file.Config{Path: save(t, "", content[:len(content)-1]), Repo: repo, StartsMessage: startsMessage, Formats: []file.Format{shouting{}}})
	var to pipelinetest.Destination
	_, err := to.Read(t, source)
	wantError(t, err, "gzip data is cut off")
	save(t, source.Name(), content)
	same(t, []schemas.Event{{Format: 1, Kind: schemas.KindText, Source: source.Name(), Repo: repo, Text: "HEYé"}}, read(t, &to, source))
	same(t, nil, read(t, &to, source))
}

// fuzz checks that nothing panics, that every event keeps the feed's contract,
// and that CRLF changes nothing.
func fuzz(f *testing.F, start string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		plain, plainErr := new(pipelinetest.Destination).Read(t, pipe(strings.NewReader(start+rest), repo))
		crlf, crlfErr := new(pipelinetest.Destination).Read(t, pipe(strings.NewReader(strings.ReplaceAll(start+rest, "\n", "\r\n")), repo))
		same(t, plain, crlf)
		same(t, plainErr == nil, crlfErr == nil)
	})
}
