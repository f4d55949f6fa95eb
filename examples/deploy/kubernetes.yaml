# UNTESTED: this manifest has not been applied to a cluster.
#
# One pod for each GPU, on Kubernetes 1.28 or later. The pods divide the cameras
# of one configuration, which has clips=/results:
#   kubectl create secret generic cameras --from-file=cameras.ini
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cudavision
spec:
  replicas: 2 # the number of GPUs; --shard below has it too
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
          args: ["watch", "/etc/cudavision/cameras.ini", "--shard", "$(POD_INDEX)/2"]
          env:
            - name: POD_INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
          resources:
            limits:
              nvidia.com/gpu: 1
          volumeMounts:
            - name: cameras
              mountPath: /etc/cudavision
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
