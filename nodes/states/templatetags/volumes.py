from django import template

from nodes.holdings import Holding, all_volumes
from nodes.models import Node
from project.networks.access import Access

register = template.Library()


@register.filter
def volumes(node: Node, access: Access) -> list[Holding]:
    return [each for each in all_volumes(access, provider=node.provider_id) if each.node == node]
