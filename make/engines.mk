.PHONY: test-engines

# PyPI's wheels of ClickHouse 25.8, the oldest that is supported, of 26.3, and of the newest.
ENGINES ?= chdb@4.0.2 chdb-core@26.3.0 chdb-core@26.12.0

test-engines: $(ENGINES:%=test-engine-%) ## Run the schema, fold, notes and boards on other versions of ClickHouse; needs Python and pip

# The skipped tests need logins, or queries that run side by side.
test-engine-%:
	test -d bin/engines/$*/chdb || python3 -m pip install --quiet --no-deps --target bin/engines/$* $(subst @,==,$*)
	MERGEHOUSE_TEST_CHDB=$(CURDIR)/bin/engines/$* go test -count=1 -timeout 20m ./sinks/clickhouse ./boards ./test/lineage -skip 'WrongDatabases|WithKills' $(TESTFLAGS)
