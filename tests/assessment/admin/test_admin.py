import pytest
from django.contrib import admin
from django.core.management import call_command
from django.urls import reverse

from assessment.models import ApiToken, Build, Submission, Worker
from assessment.usecases.challenges import rules
from tests import small
from tests.forms import admin_form


def test_every_list_and_record_opens(upload, owner, organiser):
    upload(small.POOR)
    ApiToken.issue(owner.user, "laptop")
    ours = [m for m in admin.site._registry if m._meta.app_label in ("assessment", "predictors")]
    ours = [model for model in ours if model not in (Build, Worker)]  # tested on their own
    assert len(ours) >= 11
    for model in ours:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        assert organiser.get(reverse(f"{name}_changelist")).status_code == 200
        assert organiser.get(reverse(f"{name}_changelist"), {"q": "T1"}).status_code == 200
        record = model.objects.first()
        assert organiser.get(reverse(f"{name}_change", args=[record.pk])).status_code == 200
        assert owner.get(reverse(f"{name}_changelist")).status_code == 302


def test_a_new_protocol_makes_a_new_benchmark_and_keeps_the_old(
    upload, challenge, organiser, work, board
):
    upload(small.POOR, "poor")
    assert (
        admin_form(organiser, challenge)
        .send_and_confirm(protocol_settings='{"count_roots": true}')
        .status_code
        == 302
    )
    work()
    # With the root, T1 is wholly right, and T2 half: precision 3/4, recall 1.5/5.
    assert board()["poor"]["value"] == pytest.approx(2 * 0.75 * 0.3 / 1.05)
    assert board(benchmark=1)["poor"]["value"] == pytest.approx(small.POOR_FMAX)


def test_a_bad_protocol_changes_nothing(challenge, organiser):
    response = admin_form(organiser, challenge).send(protocol_settings='{"step": 0.3}')
    assert "step must divide 1" in response.content.decode()
    assert not challenge.jobs.filter(kind="benchmark").exists()


def test_rescoring_adds_an_evaluation(upload, organiser, work, board):
    number = upload(small.POOR, "poor")["id"]
    action = {"action": "rescore", "_selected_action": number}
    organiser.post(reverse("admin:assessment_submission_changelist"), action)
    work()
    assert Submission.objects.get(pk=number).evaluations.count() == 2
    assert list(board()) == ["Naive", "poor"]


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")


def test_an_organiser_sees_no_record_of_another_challenge(upload, challenge, load, folder, person):
    upload(small.POOR)
    other, colleague = person("other"), person("colleague")
    rules.set_organisers(None, load(folder, "second"), [other.user])
    rules.set_organisers(None, challenge, [colleague.user])
    for model, options in admin.site._registry.items():
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        if model is Worker:  # the queue's page has tests of its own
            continue
        if not hasattr(options, "to_challenge"):
            assert other.get(reverse(f"{name}_changelist")).status_code == 403
            continue
        ours = list(model.objects.filter(**{options.to_challenge: challenge.pk}))
        shown = [
            set(who.get(reverse(f"{name}_changelist")).context["cl"].queryset)
            for who in (colleague, other)
        ]
        assert (shown[0], shown[0] & shown[1]) == (set(ours), set())
        for record in ours[:1]:
            url = reverse(f"{name}_change", args=[record.pk])
            assert (colleague.get(url).status_code, other.get(url).status_code) == (200, 302)
