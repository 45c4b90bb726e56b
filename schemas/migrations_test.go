package schemas_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
)

// released has the digest of each schema version's DDL.
var released = map[int]string{1: "b9610d6dba3b5ef5"}

// A database is migrated only when the version rises, so a change without one would reach no existing user.
func TestAChangedSchemaHasANewVersion(t *testing.T) {
	digest := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, schemas.Migration(0, schemas.Layout{}))))
	if digest != released[schemas.Version] {
		t.Errorf("the DDL's digest is %s: raise schemas.Version, and add that digest for it", digest)
	}
}
