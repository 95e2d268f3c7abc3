# Tools run here. This account has no rights until you bind a role to it: see docs/sources/kubernetes.md.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: dutyroom-worker
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dutyroom-worker
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: dutyroom, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: dutyroom, app.kubernetes.io/component: worker }
    spec:
      serviceAccountName: dutyroom-worker
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: dutyroom
          args: [serve, --role, worker]
          envFrom:
            - secretRef: { name: dutyroom }
          ports:
            - { name: http, containerPort: 8787 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/dutyroom/.dutyroom, readOnly: true }
            - { name: data, mountPath: /var/lib/dutyroom }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: config, configMap: { name: dutyroom } }
        - { name: tmp, emptyDir: {} }
        - { name: data, emptyDir: {} }
