from django import template

from nodes.holdings import Holding, volumes_of
from nodes.models import Node
from project.networks.access import Access

register = template.Library()


@register.filter
def volumes(node: Node, access: Access) -> list[Holding]:
    return volumes_of(access, node)
