#!/bin/sh
printf %s "$title" >/srv/app/title
