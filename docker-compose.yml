x-locked-down: &locked-down
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  gpface:
    <<: *locked-down
    build: .
    image: gpface
    deploy:
      replicas: 2
      resources:
        # Above the peak in docs/benchmarks.md.
        limits: {memory: 1536M}
    environment:
      GPFACE_API_KEY: ${GPFACE_API_KEY:-}
      GPFACE_CORS_ORIGINS: ${GPFACE_CORS_ORIGINS:-}
    volumes: ["store:/var/lib/gpface:ro"]
    restart: unless-stopped
    stop_grace_period: 30s

  nginx:
    <<: *locked-down
    image: nginx:1.28-alpine
    user: nginx
    ports: ["127.0.0.1:8000:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    depends_on:
      gpface:
        condition: service_healthy
    restart: unless-stopped

  # docker compose run --rm training train /photos --name NAME
  training:
    <<: *locked-down
    profiles: [training]
    build:
      context: .
      args:
        EXTRAS: "[train]"
    image: gpface-training
    working_dir: /tmp
    command: ["--help"]
    healthcheck:
      disable: true
    volumes:
      - store:/var/lib/gpface
      - ${GPFACE_PHOTOS:-./photos}:/photos:ro

volumes:
  store:
