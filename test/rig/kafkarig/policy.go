package kafkarig

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed MessageCap.java
var messageCap []byte

// compilePolicy puts the class MessageCap on the broker's class path.
func (b *Broker) compilePolicy() error {
	source := filepath.Join(b.dir, "MessageCap.java")
	if err := os.WriteFile(source, messageCap, 0o600); err != nil {
		return err
	}
	// Debian's Java runtime has the compiler's module, but not the javac command.
	compile := append(b.java("com.sun.tools.javac.Main"), "-proc:none", source)
	if output, err := exec.Command("java", compile...).CombinedOutput(); err != nil {
		return fmt.Errorf("compile the topic policy, which needs Java's module jdk.compiler: %w\n%s", err, output)
	}
	b.classPath += string(os.PathListSeparator) + b.dir
	return nil
}
