"""What organisers publish, as participants see it, and a team's description of a method."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.views.decorators.csrf import csrf_exempt

from assessment.models import Attachment, Challenge, Method, Submission
from assessment.models.team import KEYWORDS
from assessment.scoring.errors import InputError
from assessment.storage import serving
from assessment.usecases import access
from assessment.usecases.access import signed_in
from assessment.usecases.challenges import mailings, methods, paperwork, teams
from assessment.usecases.challenges.forms import ChangesForm
from assessment.usecases.text import one_line
from assessment.views.refusals import refuse

IN_THE_FEED = 50


def start(request: HttpRequest, slug: str) -> HttpResponse:
    challenge = get_object_or_404(Challenge, slug=slug)
    team = teams.team_of(request.user, challenge)
    context = {
        "challenge": challenge,
        "team": team,
        "has_uploaded": team and Submission.objects.filter(method__team=team).exists(),
        "has_downloads": bool(access.downloads(request.user, challenge)),
    }
    return render(request, "challenge/start.html", context)


def agreement(request: HttpRequest, slug: str) -> HttpResponse:
    challenge = get_object_or_404(Challenge, slug=slug)
    versions = list(challenge.agreements.all())
    wanted = request.GET.get("version") or str(challenge.agreement_version)
    if not (shown := next((one for one in versions if str(one.version) == wanted), None)):
        raise Http404
    context = {"challenge": challenge, "shown": shown, "versions": versions}
    return render(request, "challenge/agreement.html", context)


def attachment(request: HttpRequest, slug: str, name: str) -> StreamingHttpResponse:
    found = get_object_or_404(Attachment, challenge__slug=slug, name=name)
    return serving.attachment(request, found.file, found.name, found.size)


@csrf_exempt  # for mail programs' own button. The token is the secret.
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    if not (membership := mailings.membership_for(token)):
        return refuse(request, "This link is incomplete, or you are no longer in the team.", 404)
    if request.method == "POST":
        membership.wants_mail = "again" in request.POST
        membership.save(update_fields=["wants_mail"])
    context = {"challenge": membership.challenge, "wants_mail": membership.wants_mail}
    return render(request, "challenge/unsubscribe.html", context)


class MethodForm(ChangesForm):
    keywords = forms.MultipleChoiceField(
        choices=[(word, word) for word in KEYWORDS],
        widget=forms.CheckboxSelectMultiple({"class": "keywords"}),
        required=False,
    )

    class Meta:
        model = Method
        fields = list(methods.FIELDS)


@login_required
def method(request: HttpRequest, pk: int) -> HttpResponse:
    own = access.describable_methods(request.user)
    found = get_object_or_404(own, pk=pk)
    form = MethodForm(request.POST or None, instance=own.get(pk=pk), label_suffix="")
    if form.is_valid():
        try:
            methods.describe(signed_in(request), found, **form.changes)
            messages.success(request, f"The description of {found} is saved.")
            return redirect("team" if found.team.invitation else "desk", found.team.challenge.slug)
        except InputError as error:
            form.add_error(None, str(error))
    context = {"challenge": found.team.challenge, "method": found, "form": form}
    return render(request, "challenge/method.html", context)


def feed(request: HttpRequest, slug: str) -> HttpResponse:
    challenge, site = get_object_or_404(Challenge, slug=slug), request.build_absolute_uri("/")[:-1]
    page, own = (site + reverse(name, args=[slug]) for name in ("start", "feed"))
    author = one_line(challenge.organisers_in_public or challenge.title)
    title = one_line(f"{challenge}: announcements")
    atom = Atom1Feed(title, page, "", feed_url=own, author_name=author)
    for one in challenge.announcements.all()[:IN_THE_FEED]:
        link, text = site + one.get_absolute_url(), paperwork.rendered(one.text, challenge, site)
        atom.add_item(one.title, link, text, unique_id=link, updateddate=one.created)
    return HttpResponse(atom.writeString("utf-8"), content_type=atom.content_type)
