# Merge into argocd-notifications-cm, and put dutyroom-secret in argocd-notifications-secret.
# Subscribe an application with the annotation notifications.argoproj.io/subscribe.on-sync-ended.dutyroom: ""
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-notifications-cm
data:
  service.webhook.dutyroom: |
    url: https://dutyroom.example.com/changes/argocd
    headers:
      - name: Authorization
        value: Bearer $dutyroom-secret
      - name: Content-Type
        value: application/json
  trigger.on-sync-ended: |
    - when: app.status.operationState != nil and app.status.operationState.phase in ['Succeeded', 'Failed', 'Error']
      oncePer: app.status.operationState.startedAt
      send: [dutyroom-sync]
  template.dutyroom-sync: |
    webhook:
      dutyroom:
        method: POST
        body: |
          {
            "app": {{ toJson .app.metadata.name }},
            "service": {{ toJson .app.metadata.labels.service }},
            "environment": {{ toJson .app.metadata.labels.env }},
            "namespace": {{ toJson .app.spec.destination.namespace }},
            "phase": {{ toJson .app.status.operationState.phase }},
            "revision": {{ toJson .app.status.operationState.syncResult.revision }},
            "revisions": {{ toJson .app.status.operationState.syncResult.revisions }},
            "author": {{ toJson .app.status.operationState.operation.initiatedBy.username }},
            "started_at": {{ toJson .app.status.operationState.startedAt }},
            "finished_at": {{ toJson .app.status.operationState.finishedAt }},
            "argocd_url": {{ toJson .context.argocdUrl }}
          }
