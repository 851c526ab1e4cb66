//! The `#[tool]` attribute. It exists because only a macro can read a function's doc comment.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{
    Error, Expr, FnArg, ItemFn, Meta, MetaNameValue, Token, ext::IdentExt, parse::Parser,
    punctuated::Punctuated,
};

const HINTS: [&str; 3] = ["read_only", "destructive", "open_world"];

/// Makes a tool of an `async fn(Call<State>, Arguments) -> Result<Output, ToolError>`.
///
/// The doc comment is the description that the model reads. `read_only`, `destructive` and
/// `open_world` must be stated; any other `key = value` calls the `ToolFn` method of that name.
/// A tool without arguments leaves the second parameter out.
#[proc_macro_attribute]
pub fn tool(
    options: proc_macro::TokenStream,
    function: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    expand(options.into(), function.into()).unwrap_or_else(Error::into_compile_error).into()
}

fn expand(options: TokenStream, function: TokenStream) -> syn::Result<TokenStream> {
    let options = Punctuated::<MetaNameValue, Token![,]>::parse_terminated.parse2(options)?;
    let function: ItemFn = syn::parse2(function)?;
    let (name, visibility) = (&function.sig.ident, &function.vis);
    let mistake = |message: &str| Error::new(name.span(), message);

    let (hints, others): (Vec<_>, Vec<_>) =
        options.iter().partition(|option| HINTS.iter().any(|hint| option.path.is_ident(hint)));
    let [read_only, destructive, open_world] = HINTS.map(|hint| {
        let stated = hints.iter().find(|option| option.path.is_ident(hint));
        stated.map(|option| &option.value).ok_or_else(|| {
            mistake(&format!(
                "state `{hint} = true` or `{hint} = false` in #[tool(…)]: hosts decide by it when \
                 to ask the user"
            ))
        })
    });
    let (read_only, destructive, open_world) = (read_only?, destructive?, open_world?);
    let (methods, values): (Vec<_>, Vec<_>) =
        others.iter().map(|option| (&option.path, &option.value)).unzip();

    let description = doc_comment(&function);
    if description.is_empty() {
        return Err(mistake("a tool needs a doc comment: it is what the model reads"));
    }
    let parameters = &function.sig.inputs;
    let (Some(_), Some(FnArg::Typed(call)), 1..=2) =
        (function.sig.asyncness, parameters.first(), parameters.len())
    else {
        return Err(mistake("expected `async fn(call: Call<State>, arguments: Arguments)`"));
    };
    let handler = match parameters.len() {
        1 => quote!(|call, _: ::portico::macro_support::NoArguments| #name(call)),
        _ => quote!(#name),
    };
    let (call, own_name) = (&call.ty, name.unraw().to_string());
    Ok(quote! {
        #(#[doc = #description])*
        #visibility fn #name() -> ::portico::ToolFn<<#call as ::portico::macro_support::Stateful>::State> {
            #function
            let description = concat!(#(#description, "\n"),*);
            let hints = [#read_only, #destructive, #open_world];
            ::portico::ToolFn::new(#own_name, description, hints, #handler)#(.#methods(#values))*
        }
    })
}

fn doc_comment(function: &ItemFn) -> Vec<&Expr> {
    let lines = function.attrs.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(line) if line.path.is_ident("doc") => Some(&line.value),
        _ => None,
    });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_tool_lacks_is_named() {
        let hints = quote!(read_only = true, destructive = false, open_world = false);
        let function = |source: &str| source.parse::<TokenStream>().unwrap();
        let good = "/// Gets it.\nasync fn get(call: Call) {}";
        assert!(expand(hints.clone(), function(good)).is_ok());
        for (options, source, expected) in [
            (quote!(read_only = true, open_world = false), good, "`destructive = true`"),
            (hints.clone(), "async fn get(call: Call) {}", "doc comment"),
            (hints.clone(), "/// Gets it.\nfn get(call: Call) {}", "async fn"),
            (hints.clone(), "/// Gets it.\nasync fn get() {}", "async fn"),
        ] {
            let error = expand(options, function(source)).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
