// Package deploy tests docker-compose.yml, the files in deploy/, and tables that
// are spread over a cluster. The tests that need docker-compose, Prometheus or
// kustomize have the build tag "deploy" and run by `make test-deploy`.
package deploy
