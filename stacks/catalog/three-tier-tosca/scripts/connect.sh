#!/bin/sh
printf %s "http://$address:$port/$database" >/srv/app/database
