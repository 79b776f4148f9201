bind = "0.0.0.0:8000"
# Each worker is a separate process with its own memory. A request goes to any of them.
workers = 4
max_requests = 2000
timeout = 30
