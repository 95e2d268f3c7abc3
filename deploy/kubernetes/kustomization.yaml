apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dutyroom
resources: [gateway.yaml, worker.yaml]
# Name the image that you built and pushed.
images:
  - { name: dutyroom, newName: dutyroom, newTag: latest }
# The map's name holds a hash of the file, so a changed config rolls the pods.
configMapGenerator:
  - { name: dutyroom, files: [config.toml] }
