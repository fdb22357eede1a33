#!/bin/sh
start-stop-daemon --stop --oknodo --pidfile /run/serve.pid
