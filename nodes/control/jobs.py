from nodes.control import discovery, images
from nodes.jobs import lifecycle_for
from project.jobs.registry import register
from project.jobs.run import Run


@register.job("discover")
async def discover(run: Run) -> None:
    await discovery.discover(lifecycle_for(run))


@register.job("remove-image")
async def remove_image(run: Run) -> None:
    lifecycle = lifecycle_for(run)
    for made in lifecycle.provider.made_images.filter(id=run.job.payload["image"]):
        await images.remove(lifecycle, made)
