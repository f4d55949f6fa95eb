# UNTESTED: this manifest has not been applied to a cluster.
#
# One pod for each GPU. Pod cudavision-N watches the cameras that the secret
# lists under its name:
#   kubectl create secret generic cameras --from-file=cudavision-0 --from-file=cudavision-1
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cudavision
spec:
  replicas: 2 # the number of GPUs
  podManagementPolicy: Parallel
  serviceName: cudavision
  selector:
    matchLabels:
      app: cudavision
  template:
    metadata:
      labels:
        app: cudavision
    spec:
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
      containers:
        - name: cudavision
          image: gst-cudavision:0.1.0 # built from the Containerfile, in your registry
          args: ["/cameras/$(POD_NAME)"]
          workingDir: /results
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          resources:
            limits:
              nvidia.com/gpu: 1
          volumeMounts:
            - name: cameras
              mountPath: /cameras
              readOnly: true
            - name: results
              mountPath: /results
      volumes:
        - name: cameras
          secret:
            secretName: cameras
  volumeClaimTemplates:
    - metadata:
        name: results
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 100Gi
