# The three workers, for a Kafka and a ClickHouse that you run. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: mergehouse

images:
  - name: mergehouse
    newName: mergehouse # where you pushed the image
    newTag: dev

# A change to config.yml renames the ConfigMap, which restarts the workers.
configMapGenerator:
  - name: mergehouse
    files: [config.yml]

labels:
  - pairs: {app.kubernetes.io/name: mergehouse}
    includeSelectors: true

resources: [follow.yaml, parse.yaml, sink.yaml]

patches:
  - path: worker.yaml
    target: {kind: Deployment}
