package kafkarig

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"
)

//go:embed pom.xml
var pom []byte

// classPath returns the broker's jars, which Maven resolves once per user.
func classPath() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "mergehouse", fmt.Sprintf("kafka-%.6x", sha256.Sum256(pom)))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	jars := filepath.Join(dir, "jars")
	if _, err := os.Stat(jars); err != nil {
		if err := resolve(dir, jars); err != nil {
			return "", err
		}
	}
	return filepath.Join(jars, "*"), nil
}

func resolve(dir, jars string) error {
	fmt.Fprintln(os.Stderr, "Fetching Apache Kafka with Maven into", dir)
	if err := os.WriteFile(filepath.Join(dir, "pom.xml"), pom, 0o644); err != nil {
		return err
	}
	partial := jars + ".partial"
	maven := exec.Command("mvn", "--batch-mode", "--quiet", "--strict-checksums",
		"org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies",
		"-DincludeScope=runtime", "-DoutputDirectory="+partial)
	maven.Dir = dir
	if output, err := maven.CombinedOutput(); err != nil {
		return fmt.Errorf("fetch Kafka, which needs Maven and Java 17 or later: %w\n%s", err, output)
	}
	return os.Rename(partial, jars)
}
