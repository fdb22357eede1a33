from nodes.groups import heirs
from project.jobs.registry import register

register.chore(heirs.drop_lapsed)
