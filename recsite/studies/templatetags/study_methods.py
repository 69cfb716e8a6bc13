"""What has become of a launched study's methods."""

from django import template

from recsite.studies.models import Study

register = template.Library()


@register.filter
def method_warnings(study: Study) -> list[str]:
    from recsite.studies.design import methods

    if study.is_draft or study.is_closed:
        return []
    faults = [f"{each} Nobody can enter until that is put right." for each in methods.faults(study)]
    return faults + [
        f"The {was.setting} {was.name} was from {was.package} {was.version} at launch, "
        f"but is now from {now.package} {now.version}."
        for was, now in methods.replaced(study)
    ]
