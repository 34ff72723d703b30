from django.urls import path

from projects.api import accounts, activity, collection, display, documents, people, splits
from projects.mail.api import MailLink
from projects.mail.pages import forgot_password
from projects.outgoing import api as host_api
from projects.outgoing.pages import host_list
from projects.pages import accounts as account_pages
from projects.pages import display as display_pages
from projects.pages import documents as document_pages
from projects.pages import people as people_pages
from projects.pages import setup
from projects.pages import splits as split_pages
from projects.pages import topics as topic_pages
from projects.provider import pages as provider_pages
from projects.web.pages import PROJECT as P

pages = [
    path("sign-in/", account_pages.sign_in, name="sign-in"),
    path("sign-in/callback/", provider_pages.callback, name="provider-callback"),
    path("sign-in/new-account/", provider_pages.new_account, name="provider-new-account"),
    path("sign-in/forgot/", forgot_password, name="forgot-password"),
    path("sign-out/", account_pages.sign_out, name="sign-out"),
    path("link/<str:secret>/", account_pages.use_link, name="link"),
    path("account/", account_pages.account, name="account"),
    path("accounts/", account_pages.all_accounts, name="accounts"),
    path("hosts/", host_list, name="hosts"),
    path(f"{P}/purpose/", setup.purpose, name="purpose"),
    path(f"{P}/policy/", setup.consensus_policy, name="policy"),
    path(f"{P}/welfare/", setup.welfare, name="welfare"),
    path(f"{P}/topics/", topic_pages.topic_list, name="topics"),
    path(f"{P}/splits/", split_pages.splits_page, name="splits"),
    path(f"{P}/documents/", document_pages.document_list, name="documents"),
    path(f"{P}/display/", display_pages.display_page, name="display"),
    path(f"{P}/activity/", setup.activity, name="activity"),
    path(f"{P}/people/", people_pages.people, name="people"),
]

api = [
    path("me/", accounts.Me.as_view()),
    path("me/password/", accounts.MyPassword.as_view()),
    path("me/tokens/", accounts.MyTokens.as_view()),
    path("me/tokens/<uuid:id>/", accounts.MyToken.as_view()),
    path("users/", accounts.Accounts.as_view()),
    path("users/<str:username>/", accounts.OneAccount.as_view()),
    path("users/<str:username>/reset-link/", accounts.AccountResetLink.as_view()),
    path("hosts/", host_api.Hosts.as_view()),
    path("hosts/<int:id>/", host_api.OneHost.as_view()),
    path("invitations/", accounts.AccountInvitations.as_view()),
    path("links/<str:secret>/", accounts.UseLink.as_view()),
    path("links/<str:secret>/join/", accounts.Join.as_view()),
    path("links/<str:secret>/mail/", MailLink.as_view()),
    path("jobs/<uuid:id>/", activity.OneJob.as_view()),
    path(f"{P}/jobs/", activity.Jobs.as_view()),
    path(f"{P}/audit/", activity.AuditTrail.as_view()),
    path(f"{P}/audit/csv/", activity.AuditDownload.as_view()),
    path(f"{P}/members/", people.Members.as_view()),
    path(f"{P}/members/<str:username>/reset-link/", people.MemberResetLink.as_view()),
    path(f"{P}/invitations/", people.Invitations.as_view()),
    path(f"{P}/invitations/<uuid:id>/", people.OneInvitation.as_view()),
    path(f"{P}/topics/", collection.Topics.as_view()),
    path(f"{P}/traits/", collection.Traits.as_view()),
    path(f"{P}/splits/", splits.Splits.as_view()),
    path(f"{P}/splits/random/", splits.RandomSplit.as_view()),
    path(f"{P}/splits/by-date/", splits.DateSplit.as_view()),
    path(f"{P}/splits/folds/", splits.Folds.as_view()),
    path(f"{P}/splits/seal/", splits.Seal.as_view()),
    path(f"{P}/splits/open/", splits.Open.as_view()),
    path(f"{P}/documents/", documents.Documents.as_view()),
    path(f"{P}/display/", display.DisplaySettings.as_view()),
]
