package schemas

// snapshotStatements create what the boards read.
func snapshotStatements(Layout) []string { return nil }
