apiVersion: v1
kind: Service
metadata:
  name: dutyroom
spec:
  selector: { app.kubernetes.io/name: dutyroom, app.kubernetes.io/component: gateway }
  ports:
    - { name: http, port: 8787, targetPort: http }
---
# Each gateway keeps its own copy of the mirror, and its own record of where the audit log ended.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: dutyroom-gateway
spec:
  serviceName: dutyroom
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/name: dutyroom, app.kubernetes.io/component: gateway }
  template:
    metadata:
      labels: { app.kubernetes.io/name: dutyroom, app.kubernetes.io/component: gateway }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: gateway
          image: dutyroom
          args: [serve, --role, gateway]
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
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 5Gi }
