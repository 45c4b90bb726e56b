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
		"sha256": func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) },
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
