use portico_conformance::Severity;
use serde_json::json;

use crate::{Team, assert_table};

/// A tool with its hints, its name and its description.
fn hinted(cells: &[&str]) -> Team {
    let hints = json!({
        "readOnlyHint": cells[0].contains("reads"),
        "destructiveHint": cells[0].contains("destroys"),
        "openWorldHint": true,
    });
    Team::with_tool(json!({"annotations": hints, "name": cells[1], "description": cells[2]}))
}

#[test]
fn hints_are_compared_with_what_a_tool_says_it_does() {
    let certain = "
        error | reads | deleteHistory | Deletes the search history.
        error | reads | email_send | Sends an email.
        error | reads | bookHotel | Books a room.
        error | reads | create_order | Creates an order.
        error | reads | update_booking_dates | Changes the dates.
        error | reads | get_and_delete_job | Takes the next job.
        error | reads | manage_cart | Deletes the cart.
        error | reads | buchungStornieren | Storniert eine Buchung.
        error | reads destroys | get_hotel | Gets a hotel.
        error | writes | delete_file | Deletes a file.
        error | writes | cancel_booking | Cancels a booking.
        error | reads | merge_pull_request | Merges a pull request.
        error | reads | create_pull_request | Creates a pull request.
        fine | reads | send_request | Sends an HTTP request.
        fine | reads | pay_stubs | Pay stubs of an employee.
        fine | reads | post_comments | Comments of a blog post.
        fine | reads | send_statistics | Opens and clicks for each campaign.
        fine | reads | get_job_run_details | Gets a run.
        fine | reads | jira_get_create_fields | Gets the fields for creating an issue.
        fine | reads | book_details | Title and author of a book.
        fine | reads | deploy_plan_get | Creates a deployment plan.
        fine | reads | create_chart | Creates a chart from numbers.
        fine | reads | add | Adds two numbers.
        fine | reads | fetch_page | Sends a GET request to a URL.
        fine | reads | report | Writes a one-page report.
        fine | reads | delete_rows | A dry run that lists the rows.
        fine | writes | delete_mail | Moves a mail to the trash.
        fine | writes | cancel_job_run | Cancels a running job.";
    assert_table("annotation_behavior_mismatch", certain, hinted);
    let doubtful = hinted(&["writes", "remove_label", "Removes a label."]);
    assert_eq!(doubtful.severity("annotation_needs_review"), Some(Severity::Warning));
}

#[test]
fn the_verbs_of_commerce_write() {
    let table = "
        error | reads | process_payment | Process payment for an order.
        error | reads | place_order | Place order with the saved card.
        error | reads | confirm_order | Confirm/place the order for a date.
        error | reads | make_reservation | Make a reservation at a restaurant.
        error | reads | file_claim | Files a claim for a damaged bag.
        error | reads | request_ride | Request a ride to the airport.
        error | reads | book_tickets | Book tickets for a showing.
        error | reads | transfer | Transfer money between two accounts.
        error | reads | transfer_points | Transfers points to a partner airline.
        error | reads | checkout | Completes the purchase of the cart.
        error | reads | add_to_shopping_list | Add items to the shopping list.
        error | reads | skip_delivery | Skip a delivery week.
        error | reads | update_profile | Update user profile information.
        error | reads | freeze_card | Freezes a debit card.
        error | reads | redeem_points | Redeem points for a voucher.
        error | reads | manage_cart | Adds an item to the cart.
        error | reads | wechsel_beauftragen | Beauftragt den Wechsel des Anbieters.
        error | reads | vertrag | Schließt einen Vertrag ab.
        error | reads | termin | Einen Termin beim Arzt vereinbaren.
        error | reads | zaehlerstand_speichern | Speichert den Zählerstand.
        error | reads | kredit_beantragen | Stellt einen Antrag bei der Bank.";
    assert_table("annotation_behavior_mismatch", table, hinted);
    let doubtful = "
        warning | reads | add_to_cart | Returns the new total.
        warning | reads | select_seat | Selects a seat.";
    assert_table("annotation_needs_review", doubtful, hinted);
}

#[test]
fn a_noun_is_not_taken_for_a_verb() {
    let table = "
        fine | reads | transfer_offers | Transfer prices between an airport and a resort.
        fine | reads | airport_transfers | Transfers between an airport and a hotel.
        fine | reads | book_details | Book details by ISBN.
        fine | reads | book_reviews | Book reviews from readers.
        fine | reads | charge_points | Charge points along a route.
        fine | reads | order_status | Order status and tracking link.
        fine | reads | order_history | Orders of the last year.
        fine | reads | change_fees | Change fees for a ticket.
        fine | reads | store_hours | Store hours for one branch.
        fine | reads | return_policy | Return policy of a seller.
        fine | reads | refund_eligibility | Whether a ticket can be refunded.
        fine | reads | reserve_price | Reserve price of an auction.
        fine | reads | gift_ideas | Gift ideas for an occasion.
        fine | reads | trade_journal | Entries of the last week.
        fine | reads | rent_index | Rent index of a city.
        fine | reads | deposit_rates | Deposit rates of all banks.
        fine | reads | schedule | Schedule of a team for the season.
        fine | reads | process_image | Processes an image.
        fine | reads | confirm_availability | Confirms that a room is still free.
        fine | reads | book_flight | Creates a link to the airline's own page.
        fine | reads | kauf_ratgeber | Tipps zum Kauf eines Autos.
        fine | reads | tarife | Schließt keinen Vertrag ab.";
    assert_table("annotation_behavior_mismatch", table, hinted);
    assert_table("annotation_needs_review", table, hinted);
}

#[test]
fn hints_in_another_place_are_called_misplaced() {
    let hints = json!({"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false});
    let team = Team::with_tool(json!({"annotations": null, "_meta": {"annotations": hints}}));
    let finding = team.findings().remove(0);
    assert_eq!(finding.path, "/_meta/annotations");
    assert!(finding.message.contains("misplaced") && finding.fix.starts_with("Move them"));
}
