package engine

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"text/template"
)

//go:embed config.xml users.xml
var configFiles embed.FS

// fileFunctions let any user of `clickhouse local` read any path, whatever the
// grants say. The formatRow pair does it through settings in a subquery, which
// this version leaves unchecked: https://github.com/ClickHouse/ClickHouse/issues/116028
var fileFunctions = map[string]string{"file": "(path)", "formatRow": "(format, value)", "formatRowNoNewline": "(format, value)"}

// changeable are the settings that the reader may change. They are listed one by
// one because others, such as format_template_row, name files to read or write.
var changeable = []string{
	// Limits, which Grafana and other clients set.
	"limit", "offset", "max_execution_time", "timeout_overflow_mode", "max_result_rows", "max_result_bytes", "result_overflow_mode",
	"max_rows_to_read", "max_bytes_to_read", "max_memory_usage", "max_threads", "max_block_size",
	"max_bytes_before_external_group_by", "max_bytes_before_external_sort", "join_algorithm",
	// The meaning of a query.
	"join_use_nulls", "group_by_use_nulls", "aggregate_functions_null_for_empty", "transform_null_in", "prefer_column_name_to_alias",
	"final", "union_default_mode", "session_timezone", "date_time_input_format", "max_recursive_cte_evaluation_depth", "additional_table_filters",
	// The form of an answer.
	"date_time_output_format", "output_format_json_quote_64bit_integers", "output_format_json_quote_denormals",
	"output_format_json_escape_forward_slashes", "output_format_arrow_string_as_string",
	"enable_http_compression", "send_progress_in_http_headers", "http_headers_progress_interval_ms", "http_write_exception_in_output_format",
	"add_http_cors_header", "cancel_http_readonly_queries_on_client_close", "extremes", "log_comment",
}

// passwords last as long as the data directory, so that other clients can keep theirs.
type passwords struct {
	Owner  string `json:"owner"`
	Reader string `json:"reader"`
}

// loadPasswords makes new passwords if the file is missing or was cut short.
func loadPasswords(home string) (passwords, error) {
	var saved passwords
	path := filepath.Join(home, "passwords.json")
	text, err := os.ReadFile(path)
	if err != nil && !os.IsNotExist(err) {
		return saved, err
	}
	if json.Unmarshal(text, &saved) == nil && saved.Owner != "" && saved.Reader != "" {
		return saved, nil
	}
	saved = passwords{Owner: rand.Text(), Reader: rand.Text()}
	if text, err = json.Marshal(saved); err != nil {
		return saved, err
	}
	return saved, os.WriteFile(path, text, 0o600)
}

func writeConfig(home string, ports Ports, secrets passwords) error {
	files, err := template.New("").Funcs(template.FuncMap{
		"changeable":    func() []string { return changeable },
		"home":          func() string { return home },
		"reservedBytes": func() int { return reservedBytes },
		"sha256":        func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) },
	}).ParseFS(configFiles, "*.xml")
	if err != nil {
		return err
	}
	for name, values := range map[string]any{"config.xml": ports, "users.xml": secrets} {
		var text bytes.Buffer
		if err := files.ExecuteTemplate(&text, name, values); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(home, name), text.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// hideFileFunctions defines failing functions of the same names. CREATE FUNCTION
// refuses a built-in name, but a definition found on disk at start-up takes precedence.
func hideFileFunctions(home string) error {
	folder := filepath.Join(home, "store", "user_defined")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	for name, parameters := range fileFunctions {
		definition := fmt.Sprintf("CREATE FUNCTION %s AS %s -> throwIf(1, 'The function %[1]s is turned off')\n", name, parameters)
		if err := os.WriteFile(filepath.Join(folder, "function_"+name+".sql"), []byte(definition), 0o600); err != nil {
			return err
		}
	}
	return nil
}
