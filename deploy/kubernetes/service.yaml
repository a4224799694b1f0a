apiVersion: v1
kind: Service
metadata:
  name: gpface
spec:
  selector: {app: gpface}
  ports:
    - {name: http, port: 80, targetPort: http}
