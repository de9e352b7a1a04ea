# `edge check` tries this file. docs/config.md has every key. Paths start at this file's folder.

camera:
  name: camera        # each camera on a broker needs its own
  source: picamera    # or /dev/video0, rtsp://user:password@host/path, csi://0, clip.mp4

state_dir: state      # the event log is in state/events

# Made by `edge train`. Copy a new one over it at any time. Without one, only motion is reported.
# bundle: camera.edge

# mqtt:
#   url: mqtt://homeassistant.local:1883    # mqtts:// for TLS
#   username: edge
#   password_file: mqtt-password

# No picture is saved or sent, and no port opened, unless asked for: see docs/cameras.md.
# evidence: {snapshots: true, clips: true}
# status: {port: 8080}

# Corners are fractions of the frame: [0, 0] is the top left, [1, 1] the bottom right.
# ignore:
#   - [[0, 0], [0.3, 0], [0.3, 0.1], [0, 0.1]]
# zones:
#   door: [[0.6, 0.2], [1, 0.2], [1, 1], [0.6, 1]]
